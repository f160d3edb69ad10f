// Bessel functions, for HIP and CUDA. The float ones are the double ones, rounded.
#define T double
#include "real/real.h"

// Up to 8, a function is the distance from a nearby root times a polynomial, which keeps its digits at the root.
#define TERMS 20
typedef struct {
    double end, centre, root, root_low, terms[TERMS];
} piece;

static constant piece j0_pieces[] = {
    {2, 0x1p0, 0x1.33d152e971b4p1, -0x1.0f539d7da258ep-53, {
        -0x1.16e1e946f6e7dp-1, -0x1.3119a53b8ff72p-4, 0x1.00d46e9c2aeccp-4, 0x1.8d1002a3c6763p-8, -0x1.481a59bd8efe7p-9,
        -0x1.8749850cdbeeep-13, 0x1.aa31860ee0611p-15, 0x1.9d4ccdd194f47p-19, -0x1.4f034e019592dp-21,
        -0x1.119b1b3049ad9p-25, 0x1.60dc765ff27d1p-28, 0x1.f1ad65afcbbe3p-33, -0x1.0a4d2b360d783p-35,
        -0x1.4a6d1a59036dbp-40, 0x1.2e184dc514479p-43, 0x1.4e91fd13bf51ap-48, -0x1.0aeb4b9c235e4p-51,
        -0x1.0aec46b920907p-56, 0x1.758b96b5bc43ep-60, 0x1.54cbf85cbc4adp-65}},
    {4, 0x1.8p1, 0x1.33d152e971b4p1, -0x1.0f539d7da258ep-53, {
        -0x1.bf6ba0f6116e5p-2, 0x1.50c9f099730e6p-3, 0x1.300593965a509p-5, -0x1.a2d3c6bcbc941p-7, -0x1.3d89bd6088853p-10,
        0x1.915f2a762dbbcp-12, 0x1.6519523866787p-16, -0x1.a00dc27c39bcep-18, -0x1.f796140465deap-23,
        0x1.0fbc933d5d94cp-24, 0x1.e7281735e1064p-30, -0x1.e94a04a262033p-32, -0x1.574e4cd3342d3p-37,
        0x1.424d6c18f64f1p-39, 0x1.7014e85f7fabp-45, -0x1.444a3f36c8d46p-47, -0x1.3631750c99014p-53, 0x1.0163705ad08b1p-55,
        0x1.a1213608b0d69p-62, -0x1.47399665ee6e2p-64}},
    {7, 0x1.6p2, 0x1.6148f5b2c2e45p2, 0x1.75054cd60a517p-54, {
        0x1.5d0afcf0baf5ep-2, -0x1.d60346027baf1p-6, -0x1.b452909e1758p-5, 0x1.23928de481227p-8, 0x1.2a27c6d94f985p-9,
        -0x1.6394ea3484981p-13, -0x1.89f723c12bd47p-15, 0x1.a1138a238c54p-19, 0x1.36433ce8760a8p-21,
        -0x1.2583235908284p-25, -0x1.45b972d1180f1p-28, 0x1.15b25014c5848p-32, 0x1.e93607880c017p-36,
        -0x1.7af7018c29a12p-40, -0x1.14020d1c510dbp-43, 0x1.876da1f1a8b5p-48, 0x1.e51853864b78ep-52,
        -0x1.3cf2cf866f33ap-56, -0x1.4d2d548b38697p-60, 0x1.9428292b42f1ep-65}},
    {8, 0x1.ep2, 0x1.14eb56cccdecap3, -0x1.51970714c7c25p-52, {
        -0x1.d8c8990eeb4e3p-3, -0x1.536995fc2bf76p-4, 0x1.252b940361a5bp-5, 0x1.cdbec7afa19cep-8, -0x1.cee9892b14c68p-10,
        -0x1.b77a8616d6decp-13, 0x1.5434daf78c713p-15, 0x1.bab7f3beb515ep-19, -0x1.20b7282ae7e33p-21,
        -0x1.1802b564d377cp-25, 0x1.3feda43d8acb5p-28, 0x1.e90bde658a411p-33, -0x1.f45831d45f77fp-36,
        -0x1.3968b4dc38404p-40, 0x1.234114e9259dp-43, 0x1.33c2403140db9p-48, -0x1.0674bc25f0d52p-51,
        -0x1.de31048d83b34p-57, 0x1.7818bfa9b2a74p-60, 0x1.2c960795a7012p-65}},
};

static constant piece j1_pieces[] = {
    {2, 0x1p0, 0x0p0, 0x0p0, {
        0x1.c29c9ee970c6cp-2, -0x1.d6a5095fa9be6p-4, -0x1.86835f86c5dfep-5, 0x1.33000fc6a82e6p-7, 0x1.e17892f85c7ccp-10,
        -0x1.2efa10edd6a1cp-12, -0x1.3185522f7fe6bp-15, 0x1.4054deb8fa0aep-18, 0x1.d8836cfa51fc3p-22,
        -0x1.a869a7565ddf4p-25, -0x1.ebad57ce6ea86p-29, 0x1.82313ee8ecd8p-32, 0x1.6f9ab312cc977p-36,
        -0x1.00825617e3583p-39, -0x1.9debd58816d7fp-44, 0x1.03cef2fc30614p-47, 0x1.6b84402308199p-52,
        -0x1.9ea95e2c22c7bp-56, -0x1.fa34b573ab111p-61, 0x1.08c4a10b094e2p-64}},
    {4, 0x1.8p1, 0x1.ea75575af6f09p1, -0x1.60155a9d1b256p-53, {
        -0x1.a1736ba3c8a96p-2, -0x1.54c02501820afp-5, 0x1.ce21e91500b2ap-5, 0x1.7a9f47147d2e5p-9, -0x1.3fba2cd62d2dap-9,
        -0x1.501c8612743d9p-14, 0x1.b1fd5fa199e6ap-15, 0x1.49b85028c744dp-20, -0x1.5eb40ede81ccap-21,
        -0x1.9d31a381b3609p-27, 0x1.786fb352cec88p-28, 0x1.682bca2d620b7p-34, -0x1.2003a626bbe58p-35,
        -0x1.ce6489d77c0dbp-42, 0x1.4a227866eb7a3p-43, 0x1.c783b65d210d8p-50, -0x1.261294545923ap-51,
        -0x1.633c5bc92e916p-58, 0x1.9e3711376f72p-60, 0x1.bd0310e7de9d8p-67}},
    {5.5, 0x1.3p2, 0x1.ea75575af6f09p1, -0x1.60155a9d1b256p-53, {
        -0x1.4279b72f8e09fp-2, 0x1.0d238d1fefa6bp-3, 0x1.e59334041acc5p-6, -0x1.71e66b9774b79p-7, -0x1.f44f7a426062bp-11,
        0x1.7377d1234574dp-12, 0x1.0ab98ba024666p-16, -0x1.8b11be0ac39ebp-18, -0x1.5eec476eb1839p-23,
        0x1.0616930aa1bd1p-24, 0x1.3a89b5244f58bp-30, -0x1.dcc047d3110b8p-32, -0x1.9999b58cff47dp-38,
        0x1.3c425f32e489fp-39, 0x1.95677022b7e47p-46, -0x1.3fd2cfa1e5b9bp-47, -0x1.3b6b13cbd2c38p-54,
        0x1.fd9eddf078298p-56, 0x1.89d0eb23736ebp-63, -0x1.4657646c925ddp-64}},
    {8, 0x1.bp2, 0x1.c0ff5f3b4725p2, -0x1.b226d9d243827p-54, {
        0x1.35b199b15d40ap-2, 0x1.0a36e873499e2p-8, -0x1.8dbfc419d2c2ap-5, 0x1.af08b39db75b2p-11, 0x1.2368cd5cbdf4ep-9,
        -0x1.aab0ee32e76edp-15, -0x1.952a63c5058cep-15, 0x1.31e546d88c83ep-20, 0x1.4acd5a2c355f4p-21,
        -0x1.e2e6bd0beae3cp-27, -0x1.648647099ed25p-28, 0x1.ec84ba1e8fb4fp-34, 0x1.1111a46b245bep-35,
        -0x1.62681493d8338p-41, -0x1.38dd28834dc3fp-43, 0x1.7cdab166e8ffp-49, 0x1.16540929fb965p-51,
        -0x1.3e08145efa424p-57, -0x1.84fa5c9a21fcbp-60, 0x1.a260e1d840ac5p-66}},
};

static constant piece y0_pieces[] = {
    {0.8, 0x1.4cccccccccccdp-1, 0x1.c982eb8d417eap-1, 0x1.ea9d270347f83p-56, {
        0x1.044219e9bb4fap0, -0x1.509bd8f9c3861p-1, 0x1.048dc50caeed8p-1, -0x1.501d2b38415edp-1, 0x1.a66ed75ba75b2p-1,
        -0x1.0e041bc297c62p0, 0x1.635c5dc1b4cdp0, -0x1.dd6f117c69e6p0, 0x1.45d25ecfdd8a3p1, -0x1.c257b2a342434p1,
        0x1.3a6dbad5a1274p2, -0x1.bacdc5118fe0dp2, 0x1.3a02129b80e03p3, -0x1.c015ee304c02cp3, 0x1.41efd71c88ff5p4,
        -0x1.cfef6e1f99efdp4, 0x1.452dbc8653bcbp5, -0x1.d7f90c92fa51ep5, 0x1.c4d37c5f38768p6, -0x1.4b1ba4d7b42d1p7}},
    {1.3, 0x1.0cccccccccccdp0, 0x1.c982eb8d417eap-1, 0x1.ea9d270347f83p-56, {
        0x1.9d3b65cd4be1dp-1, -0x1.bf546c61a4d25p-2, 0x1.1f210213c9b4ep-3, -0x1.04e8978d661aap-3, 0x1.c87b5d19b2917p-4,
        -0x1.6c7be7cf1147dp-4, 0x1.2b519c3edbc5bp-4, -0x1.f67941dd19df3p-5, 0x1.ab773f1411292p-5, -0x1.6fb1ea5fe764fp-5,
        0x1.3f36779793e53p-5, -0x1.1745ccaab5d1fp-5, 0x1.ebd6ce6f31705p-6, -0x1.b393d7a41686ap-6, 0x1.847765ef05367p-6,
        -0x1.5b35d37449bcap-6, 0x1.2c49007aa4cfdp-6, -0x1.0e325ae678487p-6, 0x1.485c77ab087fap-6, -0x1.29a07216667f1p-6}},
    {2.1, 0x1.b333333333334p0, 0x1.c982eb8d417eap-1, 0x1.ea9d270347f83p-56, {
        0x1.1efe39fdfa5d7p-1, -0x1.5e38a2c7376d9p-2, 0x1.47acc03e4283fp-5, -0x1.a26795bc0f6f7p-7, 0x1.d41fc80adac23p-7,
        -0x1.ed8fcfb767389p-8, 0x1.e1d67c623e902p-9, -0x1.f867fcdeee7e3p-10, 0x1.0c7f9944eba71p-10, -0x1.1f81ac84952f6p-11,
        0x1.3633a29a6281ep-12, -0x1.50f82243ca3e2p-13, 0x1.7023013e367d6p-14, -0x1.943b5012915efp-15,
        0x1.beb555dfa4ba4p-16, -0x1.ee9817224cd83p-17, 0x1.094a2ee1ffebcp-17, -0x1.27897d022c76cp-18,
        0x1.b9747da0d372ap-19, -0x1.ef1c5817cb932p-20}},
    {3.3, 0x1.599999999999ap1, 0x1.fa9534d98569cp1, -0x1.f06ae7804384ep-54, {
        -0x1.76f0fbc8dfeap-2, -0x1.c322956400a7bp-4, 0x1.fbc7ff0e83504p-5, 0x1.3a23fd2e16103p-8, -0x1.eca9b5d423723p-10,
        -0x1.725dd9f26b6a8p-12, 0x1.bc55ec1950562p-14, -0x1.04bcde62cb72cp-16, 0x1.72ab5be6586c7p-18,
        -0x1.19ae0931d79e3p-19, 0x1.7b68b055eed3ap-21, -0x1.00b73cbfae017p-22, 0x1.606ca98e8df8ep-24,
        -0x1.e6402951e68a9p-26, 0x1.5142cd220f086p-27, -0x1.d5173328221a8p-29, 0x1.3ebf61b049368p-30,
        -0x1.be3a42fa20669p-32, 0x1.93b36f794e499p-33, -0x1.1c84847e57bf6p-34}},
    {5.3, 0x1.1333333333333p2, 0x1.fa9534d98569cp1, -0x1.f06ae7804384ep-54, {
        -0x1.83aa524df4f7dp-2, 0x1.692ea06885511p-4, 0x1.99ec9059f0de7p-5, -0x1.39c26f6abe701p-7, -0x1.cf31929adbecdp-10,
        0x1.2d173664acc42p-12, 0x1.4083730804b89p-15, -0x1.7f594296dfbbdp-18, -0x1.2da7185950279p-22,
        0x1.a7b3b2fbad43cp-26, 0x1.448ea93fd38edp-27, -0x1.d6b75518cab08p-30, 0x1.2921e5ec787ecp-32,
        -0x1.0c5402ea8cf83p-34, 0x1.e870a15156826p-37, -0x1.ab2eb5dc20c29p-39, 0x1.6a7fc706fbc9dp-41,
        -0x1.3fd34ca3545d8p-43, 0x1.7769ce87c7656p-45, -0x1.4d1f338ce99e8p-47}},
    {8, 0x1.a99999999999ap2, 0x1.c581dc4e72103p2, -0x1.9774a495f56cfp-54, {
        0x1.333490ff24eecp-2, 0x1.661a84b6d904cp-6, -0x1.97e4a6b009f2bp-5, -0x1.5cca0ecc27b53p-11, 0x1.33620828d9467p-9,
        -0x1.9f8d327415a96p-17, -0x1.ab76768e92a5dp-15, 0x1.1e23d3d43c85bp-21, 0x1.5edf5066916f3p-21,
        -0x1.25dd5f300d1dep-27, -0x1.75dc04975f587p-28, 0x1.24ef791706e02p-34, 0x1.27427f1a3b122p-35,
        -0x1.31eddb548dbd3p-41, -0x1.24e38a21177c2p-43, -0x1.1365305b33291p-51, 0x1.e229f2f9ea5c5p-51,
        -0x1.ea82b44fe7d71p-55, 0x1.ff2a46d01ec03p-58, -0x1.5c0b4ad12ef57p-60}},
};

static constant piece y1_pieces[] = {
    {1.55, 0x1.4666666666666p0, 0x1.193bed4dff243p1, -0x1.bd1e50d219bfdp-55, {
        0x1.3a72080ef07d5p-1, -0x1.c7e0885cc88ddp-4, 0x1.0e22a6f17eb61p-4, -0x1.b1b0f2d0f3c1fp-4, 0x1.5c086f73babb4p-4,
        -0x1.0c0f8ce0a13f4p-4, 0x1.a8109979ba28bp-5, -0x1.4ea8e302e3349p-5, 0x1.07624f7e18c3p-5, -0x1.9e26b1ecc44c5p-6,
        0x1.4566e0ddbf452p-6, -0x1.ff1d0e8bec661p-7, 0x1.9142e9bb64d2bp-7, -0x1.3af77282ab732p-7, 0x1.ef2bb00816051p-8,
        -0x1.8491da1aa626fp-8, 0x1.280263b7dd1a1p-8, -0x1.d07e9ac700108p-9, 0x1.daf090ad2a75fp-9, -0x1.7496f608b9065p-9}},
    {2.4, 0x1.f99999999999ap0, 0x1.193bed4dff243p1, -0x1.bd1e50d219bfdp-55, {
        0x1.175430d6e269fp-1, -0x1.ae07be2e1df82p-4, -0x1.bc88a4be7475cp-6, -0x1.a8a96700b4e0dp-7, 0x1.73913f106fcf1p-7,
        -0x1.3613188797751p-8, 0x1.2fa48b050f6dcp-9, -0x1.3cd7f18e62acdp-10, 0x1.43fc7379a8b7bp-11, -0x1.496d5610b9778p-12,
        0x1.4ed02eed74671p-13, -0x1.5407422087da6p-14, 0x1.5913f56424413p-15, -0x1.5e0ee767f439cp-16,
        0x1.638ca48bbde13p-17, -0x1.6876ac0b7051dp-18, 0x1.62d2e048a3d12p-19, -0x1.679aa85677d43p-20,
        0x1.da56650e0b95bp-21, -0x1.e0995f373e078p-22}},
    {3.8, 0x1.8ccccccccccccp1, 0x1.193bed4dff243p1, -0x1.bd1e50d219bfdp-55, {
        0x1.8c8a86d853362p-2, -0x1.63f7bcd89212p-3, -0x1.6a347953ef61ep-6, 0x1.395508d277446p-7, 0x1.dd995e9fb3ce1p-10,
        -0x1.5a3b5b4e4f23p-11, 0x1.5101bc4377dbap-14, -0x1.af078dd461fbap-16, 0x1.61a01870656b6p-17,
        -0x1.cd85056c0b6cfp-19, 0x1.26421595ea26ap-20, -0x1.7de2f2e626c33p-22, 0x1.efa4b24bd157p-24,
        -0x1.40f6cc0e6f805p-25, 0x1.a048686626224p-27, -0x1.0d3dff862fa3dp-28, 0x1.4f9d2010e3b6cp-30,
        -0x1.b1d3409bc4916p-32, 0x1.788492e7fac14p-33, -0x1.e6697ee375fc8p-35}},
    {5.8, 0x1.3333333333333p2, 0x1.5b7fe4e87b02ep2, 0x1.dfe7bac228e8cp-52, {
        -0x1.5b4dd199a70f6p-2, -0x1.22fef324662ddp-5, 0x1.b5786eaeab441p-5, 0x1.abddaf578a25p-10, -0x1.31baf2221d4e8p-9,
        -0x1.776ff887d8b62p-15, 0x1.b9f0d0bd12566p-15, 0x1.1429a2b2729b9p-24, -0x1.344430beedb45p-21,
        -0x1.47feb5012812p-26, 0x1.323fd18827e52p-27, -0x1.87435f303bfaep-31, 0x1.074ded1576e2bp-33,
        -0x1.1a722581d8017p-35, 0x1.e49feb0228b26p-38, -0x1.8d9493daf237p-40, 0x1.440131be984eep-42,
        -0x1.0fa89371c2932p-44, 0x1.22ab00a29d981p-46, -0x1.e5d7b6bc8f532p-49}},
    {7, 0x1.999999999999ap2, 0x1.5b7fe4e87b02ep2, 0x1.dfe7bac228e8cp-52, {
        -0x1.11eb678178768p-2, 0x1.c85a22180dfd5p-4, 0x1.d2dfb57505e27p-6, -0x1.567148c346b44p-7, -0x1.e289795135dap-11,
        0x1.60c60f6684184p-12, 0x1.031faeebab2ep-16, -0x1.816078cc3a05ep-18, -0x1.3a6393ff94e1fp-23, 0x1.fa2761cc48f26p-25,
        0x1.3cf22e11f357p-30, -0x1.ee15f801c0886p-32, -0x1.8a0e6426cde98p-40, 0x1.d6f4d95914576p-40, 0x1.d75b8fb8f5cc6p-44,
        -0x1.95fe5469a339bp-46, 0x1.3030e5adcb785p-49, -0x1.681b38b4d98d1p-52, 0x1.02398dcd87ccap-54,
        -0x1.464dc30d1cc91p-57}},
    {8, 0x1.ep2, 0x1.13127ae6169b4p3, 0x1.479cc068d9046p-52, {
        0x1.e43556358cab7p-3, 0x1.3c0a7ce9d4102p-4, -0x1.2ad045d3cbec2p-5, -0x1.a66897c9ad802p-8, 0x1.cc852e909064cp-10,
        0x1.94355f34cf634p-13, -0x1.4ddc13057ff26p-15, -0x1.9d612be9b54afp-19, 0x1.1ad6a0f8426efp-21,
        0x1.06da9c5982ff4p-25, -0x1.37a9c2dbc3dfap-28, -0x1.d4fadd175a473p-33, 0x1.eddecf0419fa5p-36,
        0x1.218eec3624eadp-40, -0x1.11dd5ceb8f55p-43, -0x1.581b8761f61d9p-48, 0x1.34dc2b46df11fp-51, 0x1.03df527d40684p-61,
        0x1.e66a171688cefp-62, -0x1.2bca5b49b2a01p-62}},
};

HELPER double piecewise(constant piece *p, double x) {
    while (x > p->end)
        p++;
    double sum = 0;
#pragma nounroll
    for (int i = TERMS - 1; i >= 0; i--)
        sum = mul_add(sum, x - p->centre, p->terms[i]);
    return (x - p->root - p->root_low) * sum;
}

// Hankel's form, beyond 8. It returns J and Y.
HELPER double2 far(int order, double x) {
    if (x == INFINITY)
        return 0;
    double r = 1 / x, z = r * r, c, s = sincos(x, &c);
    double p = order == 0 ? POLYNOMIAL(z,
        0x1.20dd750429b6dp-1, -0x1.44f923a4a6512p-5, 0x1.032cb1b8d7792p-4, -0x1.4ac017507df8p-2, 0x1.b690cac879ba6p1,
        -0x1.ee99fa56b9d07p5, 0x1.9c6379ffaa68cp10, -0x1.ae6010483ac5p15, 0x1.c71b8459b1bbdp20, -0x1.8b1e5b9019bc2p25,
        0x1.c981ffffe8934p29, -0x1.f9fb1e8ec42b3p32) : POLYNOMIAL(z,
        0x1.20dd750429b6dp-1, 0x1.0ecf9db3e28a6p-4, -0x1.4d3976d4df371p-4, 0x1.86e30bfb4f22dp-2, -0x1.f10bfb57c9e35p1,
        0x1.11609181e75a1p6, -0x1.c0b329c534e49p10, 0x1.cfc1e5fb745afp15, -0x1.e7bfa165a08e1p20, 0x1.a6357e34044d9p25,
        -0x1.e811a44a1bf44p29, 0x1.0da001c395074p33);
    double q = r * (order == 0 ? POLYNOMIAL(z,
        -0x1.20dd750429b65p-4, 0x1.5283852098ed1p-5, -0x1.066a0ce528ecp-3, 0x1.f31378e686dbdp-1, -0x1.b80045392c14fp3,
        0x1.34f9432991e2ap8, -0x1.30948e47aea65p13, 0x1.64b15c6200339p18, -0x1.94990cbeab623p23, 0x1.6dc0ccb980c4ep28,
        -0x1.b1a4ad0d9d24p32, 0x1.e69dded062e9p35) : POLYNOMIAL(z,
        0x1.b14c2f863e90cp-3, -0x1.d9eb53f96b0b2p-5, 0x1.40ba7ef956199p-3, -0x1.1fec75368ead9p0, 0x1.eb75d9d281d6fp3,
        -0x1.4f954a5d91403p8, 0x1.38becc82a6e95p13, -0x1.4161ee02b2291p18, 0x1.1eabaf4ac59cfp23, -0x1.5e0d7b665671ap27,
        0x1.9bd81086f49d5p30));
    double cosine = order == 0 ? c + s : s - c, sine = order == 0 ? s - c : -s - c;
    return (double2)(p * cosine - q * sine, p * sine + q * cosine) * rsqrt(x);
}

double __hip_j0(double x) { return x == 0 ? 1 : ABS(x) <= 8 ? piecewise(j0_pieces, ABS(x)) : far(0, ABS(x)).x; }
double __hip_j1(double x) { return flip(ABS(x) <= 8 ? piecewise(j1_pieces, ABS(x)) : far(1, ABS(x)).x, bits_of(x)); }

double __hip_y0(double x) {
    if (x < 0.5)
        return M_2_PI * log(x) * piecewise(j0_pieces, x) + POLYNOMIAL(x * x,
        -0x1.2e4d699cbd01fp-4, 0x1.6bbcb41034286p-3, -0x1.075b1bbf41285p-6, 0x1.1a6206b78fbccp-11, -0x1.3e9978cace765p-17,
        0x1.bce3483520658p-24, -0x1.a4f151e5803e4p-31);
    return x <= 8 ? piecewise(y0_pieces, x) : far(0, x).y;
}

double __hip_y1(double x) {
    if (x < 1)
        return x == 0 ? -INFINITY : M_2_PI * log(x) * piecewise(j1_pieces, x) - M_2_PI / x + x * POLYNOMIAL(x * x,
        -0x1.91866143cbc8ap-3, 0x1.bd3975c75b4a7p-5, -0x1.835b97894bda7p-9, 0x1.2c7dbffcd3614p-14, -0x1.0a780abc728c6p-20,
        0x1.32e5991bade42p-27, -0x1.f0c04b5f8dbf9p-35, 0x1.2603cfb3accd9p-42);
    return x <= 8 ? piecewise(y1_pieces, x) : far(1, x).y;
}

HELPER double upwards(int n, double x, double before, double current) {
    for (int k = 1; k < n && ABS(current) != INFINITY; k++) {
        double next = 2.0 * k / x * current - before;
        before = current, current = next;
    }
    return n == 0 ? before : current;
}

double __hip_yn(int n, double x) { return n < 0 ? NAN : upwards(n, x, __hip_y0(x), __hip_y1(x)); }

// Above the order x, the recurrence is stable only downwards. There it gives the ratios of neighbours.
double __hip_jn(int n, double x) {
    if (n < 0)
        return NAN;
    int turn = ABS(x) < n ? (int)ABS(x) : n;
    double result = upwards(turn, x, __hip_j0(x), __hip_j1(x)), ratio = 0;
    for (long k = turn == n ? 0 : n + 16 + (long)SQRT(40.0 * n); k > turn; k--) {
        ratio = x / (2 * (double)k - x * ratio);
        result *= k <= n ? ratio : 1;
    }
    return result;
}

// factor * e^a / sqrt(a), which may be finite where e^a is not.
HELPER double growing(double factor, double a) {
    double root = exp(a / 2);
    return a == INFINITY ? a : factor * rsqrt(a) * root * root;
}

double __hip_cyl_bessel_i0(double x) {
    if (ABS(x) <= 8)
        return POLYNOMIAL(x * x,
        0x1p0, 0x1p-2, 0x1.0000000000002p-6, 0x1.c71c71c71c6dfp-12, 0x1.c71c71c71cbe1p-18, 0x1.23456789a8318p-24,
        0x1.02e85c08d260ap-31, 0x1.522a43f155552p-39, 0x1.522a444603fe2p-47, 0x1.0b312ee43b7c5p-55, 0x1.5601c7e411b36p-64,
        0x1.69c76363ac35fp-73, 0x1.41b6c17a09391p-82, 0x1.e56f7ffb05c87p-92, 0x1.46a4446d3e276p-101,
        0x1.31d00bad6ba18p-111, 0x1.20d247d00eeecp-120);
    return growing(POLYNOMIAL(1 / ABS(x) - 0.0625,
        0x1.9bd428ad249a5p-2, 0x1.b87969bb93a48p-5, 0x1.1daa72b5e2366p-5, 0x1.75e5ee7822f78p-5, 0x1.8e513accc76a3p-4,
        0x1.3f49933733f9p-2, 0x1.7d0e5f25bc841p0, 0x1.51d5f84cd03f6p3, 0x1.7257db9ed6674p6, 0x1.02cf9254e767p9,
        -0x1.d3b411548af05p12, -0x1.c9aa2ffce2ca1p17, -0x1.62c3f99ada19fp20, 0x1.f7410b7f70fdp24, 0x1.d29741886cb2dp28,
        -0x1.ac9afa081a33ep31, -0x1.4d2b550bd6e76p36, 0x1.2c4a86bc0bfefp38, 0x1.499ae7b4d59c2p43, -0x1.2e287745e1a2ep44,
        -0x1.9ae1031554e04p49, 0x1.36172c123f453p49, 0x1.de985e80c26e1p54), ABS(x));
}

double __hip_cyl_bessel_i1(double x) {
    if (ABS(x) <= 8)
        return x * POLYNOMIAL(x * x,
        0x1p-1, 0x1.0000000000001p-4, 0x1.555555555554p-9, 0x1.c71c71c71c9ecp-15, 0x1.6c16c16c13a93p-21,
        0x1.845c8a0d26f8p-28, 0x1.27e4fb73f1ad7p-35, 0x1.522a443ba2a26p-43, 0x1.2c97552280795p-51, 0x1.ab8234c2c46fbp-60,
        0x1.f17258b099a34p-69, 0x1.e290ec0d14f98p-78, 0x1.8a6faa072cdfap-87, 0x1.1dc3a22d140b1p-96, 0x1.1ec8e2d9b0ddbp-106,
        0x1.20de50ee937a2p-115);
    return COPYSIGN(growing(POLYNOMIAL(1 / ABS(x) - 0.0625,
        0x1.8ebe783a8403p-2, -0x1.3f796198ee63dp-3, -0x1.cbc54df1d28edp-5, -0x1.f89c2304c35d3p-5, -0x1.ec8e127b73a3fp-4,
        -0x1.761383996deap-2, -0x1.ad8afba84040bp0, -0x1.727891f52aef6p3, -0x1.91e870dc073a7p6, -0x1.21ba2485afab4p9,
        0x1.d68fdf13b4f0fp12, 0x1.e2d0791db759ap17, 0x1.7ee7fbfb39f9p20, -0x1.0821c71098c2bp25, -0x1.dd37812c1dd72p28,
        0x1.e14768d6db225p31, 0x1.475d4e2f2acfep36, -0x1.a250a944e85b4p38, -0x1.36f288e187d2ep43, 0x1.42be4263f9ec5p45,
        0x1.7455f3bd09231p49, -0x1.6612a100e112bp51, -0x1.a1752f6235857p54, 0x1.8a72ab2fc6959p56), ABS(x)), x);
}

#define IN_FLOAT(name) float __hip_##name##f(float x) { return (float)__hip_##name(x); }
IN_FLOAT(j0) IN_FLOAT(j1) IN_FLOAT(y0) IN_FLOAT(y1) IN_FLOAT(cyl_bessel_i0) IN_FLOAT(cyl_bessel_i1)
float __hip_jnf(int n, float x) { return (float)__hip_jn(n, x); }
float __hip_ynf(int n, float x) { return (float)__hip_yn(n, x); }
