// A model from `tuiconsole export`. The Learn library's Predict example shows how to use it.
// clang-format off
#pragma once

#include <Learn.h>

namespace exported {

static_assert(learn::kExportFormat == 1, "this header is for another version of the Learn library");

const char kRun[] = "20270102-124453-q6oyj8dz";
constexpr size_t kRound = 4;
const char kName[] = "posture";
// Both lists end with a null pointer.
const char* const kLabels[] = {"moving", "sitting", "standing", nullptr};
const char* const kChannels[] = {"accX", "accY", "accZ", "gyrX", "gyrY", "gyrZ", nullptr};

// An input is one window: samples x channels, in g, degrees a second and microtesla.
constexpr float kRateHz = 50.0f;
constexpr size_t kInputs = 768;  // 128 x 1 x 6
constexpr size_t kStep = 768;  // values from the start of one input to that of the next
constexpr size_t kMemory = 6680;  // bytes of arena that are enough

const uint8_t kKinds[] = {
    1, 1, 1, 2, 2, 2};
const float kWeights[] = {
    0.015010075f, 0.063290775f, 0.14767884f, 0.32462025f, 0.29045558f, -0.46554333f, -0.282487f,
    -0.0001618173f, 0.049540207f, 0.12333925f, -0.16921832f, -0.05838892f, -0.18988208f,
    -0.31172892f, -0.47226906f, 0.14364153f, -0.13548839f, 0.06529375f, -0.13673547f,
    -0.0014255783f, 0.27081746f, 0.5907794f, 0.4821192f, 0.30342332f, 0.114571236f, -0.12440851f,
    -0.37713173f, -0.6551578f, 0.435438f, 0.13425964f, 0.70693755f, 1.062427f, 0.013217337f,
    0.16597301f, 0.085432395f, 0.23337036f, -0.27189133f, 0.042693175f, 0.67090243f, 0.25046533f,
    -0.16213357f, 0.20639943f, -0.47596708f, -0.48509344f, -0.45470536f, -0.34347558f,
    -0.023399025f, 0.8308442f, 0.8631657f, -0.6613246f, -0.2692727f, -0.75033563f, -0.9483027f,
    -0.06902779f, 0.020705312f, 0.25761506f, 0.22185957f, 0.22424237f, 0.025959954f, -0.7387638f,
    0.051750544f, 0.17327715f, 0.052431557f};

using Predictor = learn::EchoStatePredictor;
const Predictor::Model kModel = {
    {/*seed*/ 1u, /*window*/ 128, kRateHz, /*channels*/ 6, kKinds,
     learn::Readout::kRidge, learn::FeatureSet::kPosture,
     /*neurons*/ 20,
     /*direct*/ 0,
     /*orthogonal*/ true,
     /*leak*/ 0.7f,
     /*input_gain*/ 0.4f,
     /*recurrent_gain*/ 0.3f,
     /*bias*/ 0.5f,
     /*ema_rate*/ 0.0f,
     /*ridge*/ 0.001f,
     /*learning_rate*/ 0.01f,
     /*discriminant*/ false},
    /*classes*/ 3, kWeights, 63,
    nullptr, 0};

}  // namespace exported
